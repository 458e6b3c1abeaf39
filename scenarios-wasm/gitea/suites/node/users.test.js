import assert from "node:assert/strict";
import { after, afterEach, before, describe, it } from "node:test";
import { admin, anonymous, ApiError, Client, createName, createUser, deleteUser } from "./client.js";

describe("users", () => {
  let alice;
  let bob;

  before(async () => {
    [alice, bob] = await Promise.all([createUser(), createUser()]);
  });

  after(async () => {
    for (const user of [alice, bob]) await deleteUser(user);
  });

  it("returns the authenticated user", async () => {
    assert.partialDeepStrictEqual(await alice.api.get("/user"), { id: alice.id, login: alice.login, is_admin: false });
  });

  it("rejects a wrong password", async () => {
    await assert.rejects(Client.withPassword(alice.login, "wrong").get("/user"), { status: 401 });
  });

  it("keeps the admin API from other users", async () => {
    await assert.rejects(alice.api.get("/admin/users"), (error) => error instanceof ApiError && error.status === 403);
  });

  it("rejects a duplicate name", async () => {
    const user = { username: alice.login, email: `${createName("other")}@example.com`, password: "long-enough-1" };
    await assert.rejects(admin.post("/admin/users", user), { status: 422, message: /already exists/ });
  });

  it("finds a user by name", async () => {
    const { data } = await anonymous.get(`/users/search?${new URLSearchParams({ q: bob.login })}`);
    assert.deepEqual(data.map((user) => user.id), [bob.id]);
  });

  it("stores settings", async () => {
    const settings = { full_name: "Zoë Müller", location: "Zürich" };
    await alice.api.patch("/user/settings", settings);
    assert.partialDeepStrictEqual(await alice.api.get("/user/settings"), settings);
  });

  it("limits a token to its scopes", async (t) => {
    const path = `/users/${alice.login}/tokens`;
    const token = await alice.passwordClient.post(path, { name: "read-only", scopes: ["read:user"] });
    t.after(() => alice.passwordClient.delete(`${path}/${token.id}`));
    const reader = new Client(`token ${token.sha1}`);
    await assert.doesNotReject(reader.get("/user"));
    await assert.rejects(reader.patch("/user/settings", {}), { status: 403 });
  });

  it("sends one request for each call", async (t) => {
    const send = t.mock.method(bob.api, "send");
    await bob.api.get("/user/emails");
    assert.equal(send.mock.callCount(), 1);
    assert.deepEqual(send.mock.calls[0].arguments.slice(0, 2), ["GET", "/user/emails"]);
  });

  describe("following", () => {
    afterEach(() => alice.api.delete(`/user/following/${bob.login}`));

    it("lists a follower", async () => {
      await alice.api.put(`/user/following/${bob.login}`);
      const followers = await bob.api.get("/user/followers");
      assert.deepEqual(followers.map((user) => user.login), [alice.login]);
    });

    it("starts with no followers", async () => {
      assert.deepEqual(await bob.api.get("/user/followers"), []);
    });

    it("fails when following is assumed to be mutual", async () => {
      await alice.api.put(`/user/following/${bob.login}`);
      assert.equal((await alice.api.get("/user/followers")).length, 1);
    });
  });

  it("signs in through LDAP", (t) => t.skip("no directory server is configured"));

  it("fails when an allowed request is expected to be rejected", async () => {
    await assert.rejects(alice.api.get("/user"), ApiError);
  });
});
