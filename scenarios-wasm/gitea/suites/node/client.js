import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { randomBytes } from "node:crypto";
import process from "node:process";

export const BASE_URL = process.env.GITEA_URL;

export class ApiError extends Error {
  name = "ApiError";

  constructor(status, body) {
    super(`${status}: ${body?.message}`);
    this.status = status;
  }
}

export class Client {
  #headers;

  constructor(authorization) {
    this.#headers = authorization ? { authorization } : {};
  }

  static withPassword(username, password) {
    return new Client(`Basic ${Buffer.from(`${username}:${password}`).toString("base64")}`);
  }

  send(method, path, body) {
    const isJson = body !== undefined && !(body instanceof FormData);
    return fetch(new URL(`/api/v1${path}`, BASE_URL), {
      method,
      headers: { ...this.#headers, ...(isJson && { "content-type": "application/json" }) },
      body: isJson ? JSON.stringify(body) : body,
      signal: AbortSignal.timeout(30_000),
    });
  }

  async request(method, path, body) {
    const response = await this.send(method, path, body);
    const text = await response.text();
    const data = text ? JSON.parse(text) : undefined;
    if (!response.ok) throw new ApiError(response.status, data);
    return data;
  }

  get = (path) => this.request("GET", path);
  post = (path, body) => this.request("POST", path, body);
  put = (path, body) => this.request("PUT", path, body);
  patch = (path, body) => this.request("PATCH", path, body);
  delete = (path) => this.request("DELETE", path);
}

export const anonymous = new Client();
export const admin = Client.withPassword(process.env.GITEA_ADMIN_USER, process.env.GITEA_ADMIN_PASSWORD);

export const createName = (prefix) => `${prefix}-${randomBytes(5).toString("hex")}`;

export async function createUser() {
  const username = createName("node");
  const password = randomBytes(12).toString("base64url");
  const email = `${username}@example.com`;
  const user = await admin.post("/admin/users", { username, password, email, must_change_password: false });
  assert.equal(user.login, username);
  const passwordClient = Client.withPassword(username, password);
  const token = await passwordClient.post(`/users/${username}/tokens`, { name: "tests", scopes: ["all"] });
  return { ...user, passwordClient, api: new Client(`token ${token.sha1}`) };
}

export const deleteUser = (user) => admin.delete(`/admin/users/${user.login}?purge=true`);
