import axios from "axios";

export async function post(url, { headers, auth, json, form, multipart }) {
  const body = form ? new URLSearchParams(form) : json ?? multipart;
  return (await axios[multipart ? "postForm" : "post"](url, body, { headers, auth })).data;
}
