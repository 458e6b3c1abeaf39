export async function post(url, { headers = {}, auth, json, form, multipart }) {
  if (auth) headers.authorization = `Basic ${btoa(`${auth.username}:${auth.password}`)}`;
  if (json) headers["content-type"] = "application/json";
  let body = form ? new URLSearchParams(form) : JSON.stringify(json);
  if (multipart) {
    body = new FormData();
    for (const [name, value] of Object.entries(multipart)) body.append(name, value);
  }
  return (await fetch(url, { method: "POST", headers, body })).json();
}
