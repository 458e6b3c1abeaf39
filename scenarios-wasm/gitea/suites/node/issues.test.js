import assert from "node:assert/strict";
import { after, before, beforeEach, describe, it } from "node:test";
import { anonymous, createUser, deleteUser } from "./client.js";

let owner;
let repository;

before(async () => {
  owner = await createUser();
  const { full_name } = await owner.api.post("/user/repos", { name: "tracker", private: true });
  repository = `/repos/${full_name}`;
});

after(() => deleteUser(owner));

describe("an issue", () => {
  let issue;
  let path;

  beforeEach(async (t) => {
    issue = await owner.api.post(`${repository}/issues`, { title: t.name, body: "Steps to reproduce" });
    path = `${repository}/issues/${issue.number}`;
  });

  it("starts open", () => {
    assert.partialDeepStrictEqual(issue, { title: "starts open", state: "open", comments: 0, closed_at: null });
  });

  it("has a recent creation time", () => {
    assert.ok(Math.abs(Date.now() - Date.parse(issue.created_at)) < 300_000, `created at ${issue.created_at}`);
  });

  it("is hidden in a private repository", () => assert.rejects(anonymous.get(path), { status: 404 }));

  it("can be closed", async () => {
    const closed = await owner.api.patch(path, { state: "closed" });
    assert.equal(closed.state, "closed");
    assert.notEqual(closed.closed_at, null);
  });

  it("can be assigned", async () => {
    const { assignees } = await owner.api.patch(path, { assignees: [owner.login] });
    assert.partialDeepStrictEqual(assignees, [{ id: owner.id }]);
  });

  it("keeps its comments in order", async () => {
    const bodies = ["first", "second", "third"];
    for (const body of bodies) await owner.api.post(`${path}/comments`, { body });
    assert.deepEqual((await owner.api.get(`${path}/comments`)).map((comment) => comment.body), bodies);
  });

  for (const content of ["+1", "heart", "rocket"]) {
    it(`accepts the reaction ${content}`, async () => {
      await owner.api.post(`${path}/reactions`, { content });
      assert.partialDeepStrictEqual(await owner.api.get(`${path}/reactions`), [{ content }]);
    });
  }

  it("stores an attachment", async () => {
    const form = new FormData();
    form.append("attachment", new Blob(["line 1\nline 2\n"], { type: "text/plain" }), "output.txt");
    assert.partialDeepStrictEqual(await owner.api.post(`${path}/assets`, form), { name: "output.txt", size: 14 });
  });

  it("can be deleted", async () => {
    await owner.api.delete(path);
    await assert.rejects(owner.api.get(path), { status: 404 });
  });

  it("can be moved to another repository", { todo: "the API has no such endpoint" }, async () => {
    assert.ok(await owner.api.post(`${path}/transfer`, {}));
  });

  it("can be locked by a moderator", { skip: "needs an organization" }, () => assert.fail());

  it("fails when its number is compared with a string", () => {
    assert.equal(issue.number, String(issue.number));
  });
});

describe("pagination", () => {
  before(async () => {
    for (let index = 1; index <= 5; index++) {
      await owner.api.post(`${repository}/labels`, { name: `v${index}`, color: "#cccccc" });
    }
  });

  it("reports the total count", async () => {
    const response = await owner.api.send("GET", `${repository}/labels?limit=2&page=1`);
    assert.equal(response.headers.get("x-total-count"), "5");
    assert.equal((await response.json()).length, 2);
  });

  it("returns each item on exactly one page", async () => {
    const pages = await Promise.all(
      [1, 2, 3].map((page) => owner.api.get(`${repository}/labels?limit=2&page=${page}`)),
    );
    assert.deepEqual(pages.flat().map(({ name }) => name).toSorted(), ["v1", "v2", "v3", "v4", "v5"]);
  });
});

describe("a suite whose hook fails", () => {
  beforeEach(() => owner.api.post(`${repository}/labels`, { name: "bug", color: "not a color" }));

  it("does not reach its test", () => assert.ok(true));
});
