export function post(url, { headers = {}, auth, json, form, multipart }) {
  const request = new XMLHttpRequest();
  request.open("POST", url, true, auth?.username, auth?.password);
  request.responseType = "json";
  for (const [name, value] of Object.entries(headers)) request.setRequestHeader(name, value);
  if (json) request.setRequestHeader("content-type", "application/json");
  let body = form ? new URLSearchParams(form) : JSON.stringify(json);
  if (multipart) {
    body = new FormData();
    for (const [name, value] of Object.entries(multipart)) body.append(name, value);
  }
  return new Promise((resolve, reject) => {
    request.onload = () => resolve(request.response);
    request.onerror = reject;
    request.send(body);
  });
}
