import superagent from "superagent";

export async function post(url, { headers = {}, auth, json, form, multipart }) {
  const request = superagent.post(url).set(headers);
  if (auth) request.auth(auth.username, auth.password);
  if (form) request.type("form");
  return (await (multipart ? request.field(multipart) : request.send(json ?? form))).body;
}
