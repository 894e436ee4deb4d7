// A query as the address spells it. Filters are written as on the command line.

import { address } from "../api.js";
import { go } from "../router.js";
import { recall, store } from "../storage.js";

let latest = recall("sessionStorage", "search") ?? "";

/** Away from the collection, it is the last one. */
export function currentQuery() {
  if (location.pathname === "/" && latest !== location.search) latest = store("sessionStorage", "search", location.search);
  const given = new URLSearchParams(latest);
  const texts = ["q", "meaning", "weaker", "by", "sort", "feature", "show"].map((name) => [name, given.get(name) ?? ""]);
  return Object.fromEntries([...texts, ...["where", "like", "unlike", "colour"].map((name) => [name, given.getAll(name)])]);
}

export const searchAddress = (query) => address("/", query);
export const filterAddress = (field, value) => searchAddress({ where: `${field}=${value}` });
export const amend = (changes) => go(searchAddress({ ...currentQuery(), ...changes }));
export const without = (list, ...items) => list.filter((item) => !items.includes(item));

export function parseFilter(text) {
  const [, field, operator, value] = text.match(/^(.*?)([!+]?=)(.*)$/s) ?? [text, text, "=", ""];
  return { text, field, operator, value };
}

export const operatorOf = (field, value) =>
  ["=", "!=", "+="].find((operator) => currentQuery().where.includes(field + operator + value));

/** Sets how a value is filtered; asking for what is so already clears it. */
export function toggleFilter(field, operator, value) {
  const before = operatorOf(field, value);
  const where = without(currentQuery().where, field + before + value);
  amend({ where: before === operator ? where : [...where, field + operator + value] });
}

export function addExample(side, id) {
  const query = currentQuery();
  const others = { like: without(query.like, id), unlike: without(query.unlike, id) };
  amend({ ...others, [side]: [...others[side], id], sort: "" });
}
