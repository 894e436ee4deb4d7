// A browser may deny storage to a page that another site frames, or have no room left.

export function recall(kind, name) {
  try {
    return JSON.parse(window[kind][name]);
  } catch {
    return null;
  }
}

export function store(kind, name, value) {
  try {
    window[kind][name] = JSON.stringify(value);
  } catch {}
  return value;
}
