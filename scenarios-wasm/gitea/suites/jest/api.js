const { Buffer } = require("node:buffer");
const { randomUUID } = require("node:crypto");
const { env } = require("node:process");

function createClient(authorization) {
  const client = {
    async send(method, path, body) {
      const response = await fetch(`${env.GITEA_URL}/api/v1${path}`, {
        method,
        headers: { "Content-Type": "application/json", ...(authorization && { Authorization: authorization }) },
        body: JSON.stringify(body),
      });
      const text = await response.text();
      return { status: response.status, headers: response.headers, data: text ? JSON.parse(text) : null };
    },
  };
  for (const method of ["get", "post", "put", "patch", "delete"]) {
    client[method] = async (path, body) => {
      const { status, data } = await client.send(method.toUpperCase(), path, body);
      if (status >= 400) throw Object.assign(new Error(`${method} ${path} returned ${status}`), { status, data });
      return data;
    };
  }
  return client;
}

const encodeBasic = (username, password) => `Basic ${Buffer.from(`${username}:${password}`).toString("base64")}`;
const createName = (prefix) => `${prefix}-${randomUUID().slice(0, 8)}`;

const anonymous = createClient();
const admin = createClient(encodeBasic(env.GITEA_ADMIN_USER, env.GITEA_ADMIN_PASSWORD));

async function createUser() {
  const username = createName("jest");
  const password = randomUUID();
  await admin.post("/admin/users", {
    username,
    password,
    email: `${username}@example.com`,
    must_change_password: false,
  });
  const token = await createClient(encodeBasic(username, password))
    .post(`/users/${username}/tokens`, { name: "tests", scopes: ["all"] });
  return { username, api: createClient(`token ${token.sha1}`) };
}

const deleteUser = ({ username }) => admin.delete(`/admin/users/${username}?purge=true`);

module.exports = { admin, anonymous, createName, createUser, deleteUser };
