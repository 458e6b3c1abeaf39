import { once } from "node:events";
import http from "node:http";

function encodeBody({ json, form, multipart }) {
  if (form) return ["application/x-www-form-urlencoded", String(new URLSearchParams(form))];
  if (!multipart) return ["application/json", JSON.stringify(json ?? {})];
  const formatPart = ([name, value]) => `--b\r\nContent-Disposition: form-data; name="${name}"\r\n\r\n${value}\r\n`;
  return ["multipart/form-data; boundary=b", `${Object.entries(multipart).map(formatPart).join("")}--b--\r\n`];
}

export async function post(url, options) {
  const [type, body] = encodeBody(options);
  const headers = { ...options.headers, "Content-Type": type, "Content-Length": Buffer.byteLength(body) };
  const auth = options.auth && `${options.auth.username}:${options.auth.password}`;
  const [response] = await once(http.request(url, { method: "POST", headers, auth }).end(body), "response");
  if (response.statusCode === 307) return post(response.headers.location, options);
  return JSON.parse(Buffer.concat(await Array.fromAsync(response)));
}
