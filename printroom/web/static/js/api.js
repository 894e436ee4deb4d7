// The page's only source of data.

export function address(path, parameters = {}) {
  const pairs = Object.entries(parameters).flatMap(([name, value]) => [value].flat().map((one) => [name, one]));
  const query = new URLSearchParams(pairs.filter(([, value]) => value != null && value !== "")).toString();
  return query ? `${path}?${query}` : path;
}

async function request(url, options) {
  const response = await fetch(url, options).catch(() => {
    throw new Error("printroom does not answer. Check that “printroom serve” is still running.");
  });
  const body = await response.json().catch(() => null);
  if (!response.ok || !body) {
    throw Object.assign(new Error(body?.error ?? "The server failed. Try again, or see its messages."), { status: response.status });
  }
  return body;
}

export const get = (path, parameters) => request(address(`/api/${path}`, parameters));

export const post = (path, body) =>
  request(`/api/${path}`, { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) });

export const upload = (file) =>
  request("/api/uploads", { method: "POST", headers: { "Content-Type": "application/octet-stream" }, body: file });

const isPage = (id) => /^[0-9a-f]{32}$/.test(id);
export const picturePath = (id) => `${isPage(id) ? "pages" : "pictures"}/${encodeURIComponent(id)}`;
export const thumbnail = (id) => (isPage(id) ? image(id, 400) : `/api/${picturePath(id)}/thumbnail`);
export const image = (id, side, region) => address(`/api/${picturePath(id)}/image`, { side, region: region?.join() });
export const isUpload = (id) => id.startsWith("upload-");

/** What /api/collection and /api/progress last said. */
export const collection = {};
export const progress = {};
