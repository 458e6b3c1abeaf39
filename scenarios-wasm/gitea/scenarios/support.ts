// Gitea's nouns, for the scenarios in TypeScript.

import { app, browser, type Client, http, type HttpResponse, must, type Page } from "tapgate";

export interface Account {
  user: string;
  password: string;
  headers: Record<string, string>;
  api: Client;
}

/** The owner of a private organisation, which `name` names. */
export interface Tenant extends Account {
  name: string;
}

function provision<T extends Account>(capability: string, name: string): T {
  const made = app.call(capability, { name });
  return { ...made, api: http.surface("api", { headers: made.headers }) };
}

export const account = (name: string): Account => provision("user", name);
export const tenant = (name: string): Tenant => provision("org", name);

/** The body of a 201. */
export function created(response: HttpResponse): any {
  must.status(response, 201);
  return response.json();
}

/** Makes the private repository `shop`, and gives its path in the API. */
export function repository(owner: Tenant, options: object = {}): string {
  const json = { name: "shop", private: true, ...options };
  return `/repos/${created(owner.api.post(`/orgs/${owner.name}/repos`, { json })).full_name}`;
}

/** Adds a file through the API, and gives the commit's hash. */
export function commit(by: Account, repo: string, path: string, text: string, options: object = {}): string {
  return created(by.api.post(`${repo}/contents/${path}`, { json: { content: btoa(text), ...options } })).commit.sha;
}

/** Pushes a commit on top of `main` with a real git. */
export function push(
  { user, password }: Account,
  repo: string,
  branch: string,
  files: Record<string, string>,
  message = "Change files",
): { sha: string; accepted: boolean; output: string } {
  return app.call("push", { repo: repo.replace("/repos/", ""), user, password, branch, files, message });
}

export function signIn({ user, password }: Account): Page {
  const page = browser.open("web", "/user/login");
  page.byLabel("Username or Email Address").fill(user);
  page.byLabel("Password").fill(password);
  page.byRole("button", "Sign In").click();
  return page;
}
