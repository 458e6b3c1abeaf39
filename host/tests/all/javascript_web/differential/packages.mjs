import { buildSchema, graphql } from "graphql";
import nodeFetch from "node-fetch";
import superagent from "superagent";
import supertest from "supertest";

const getMessage = (promise) => promise.then(() => "it was fulfilled", (error) => error.message);

export const cases = {
  async "graphql"(base) {
    const schema = buildSchema("type Query { status(path: String!): Int, broken: Int }");
    const rootValue = { status: async ({ path }) => (await fetch(base + path)).status, broken: () => Promise.reject(new Error("no")) };
    const sources = ['{ a: status(path: "/echo") b: status(path: "/status/404") broken }', "{ statuz }"];
    return JSON.stringify(await Promise.all(sources.map((source) => graphql({ schema, source, rootValue }))));
  },
  async "node-fetch"(base) {
    const response = await nodeFetch(`${base}/redirect/302?/cookies`);
    const echo = await (await nodeFetch(`${base}/echo`, { method: "POST", body: new URLSearchParams("a=1") })).json();
    const refused = await nodeFetch(process.env.CLOSED_URL).catch((error) => [error.name, error.code]);
    const aborted = await getMessage(nodeFetch(`${base}/hang`, { signal: AbortSignal.timeout(10) }));
    return [response.status, response.url, response.headers.raw()["set-cookie"], await response.text(), echo.body, refused, aborted];
  },
  async "superagent"(base) {
    const agent = superagent.agent();
    await agent.get(`${base}/cookies`);
    const { body, redirects } = await agent.get(`${base}/redirect/302?/echo`);
    const failures = [superagent.get(`${base}/status/404`), superagent.get(`${base}/hang`).timeout(10)];
    return [body.headers.cookie, redirects, await Promise.all(failures.map(getMessage))];
  },
  async "supertest"(base) {
    const { body } = await supertest(base).post("/echo").query({ a: 1 }).send({ b: 2 }).expect("Content-Type", /json/).expect(200);
    const failures = [supertest(base).get("/status/404").expect(200), supertest(base).get("/cookies").expect("coffee")];
    return [body.target, body.body, await Promise.all(failures.map(getMessage))];
  },
};
