type Scalar = string | number | bigint | boolean;

/** Names with their values. An array repeats the name. */
export type Fields = Record<string, Scalar | readonly Scalar[]> | Iterable<readonly [string, string]>;

/** A field of a multipart body, or a file. */
export type Part = Scalar | Uint8Array | { contents: string | Uint8Array; filename?: string; contentType?: string };

export interface ClientOptions {
  /** Sent with every request. */
  headers?: Fields;
}

/** Give at most one of `json`, `form`, `multipart` and `body`. */
export interface RequestOptions {
  /** Each replaces the client's header of that name. */
  headers?: Fields;
  query?: Fields;
  json?: unknown;
  /** A URL-encoded form. */
  form?: Fields;
  multipart?: Record<string, Part | readonly Part[]>;
  body?: string | Uint8Array | ArrayBuffer;
  /** Basic credentials. */
  auth?: { user: string; password: string };
  /** Redirects are followed unless this is `false` or `"manual"`. */
  redirect?: boolean | "follow" | "manual";
  /** A deadline for the whole exchange. By default only the case's applies. */
  timeout?: number;
}

/** Headers and a whole body, with every secret redacted. */
export interface Message {
  /** A header's values, joined by `, `. The name may be in any letter case. */
  header(name: string): string | null;
  /** The body, decoded by its declared charset or else as UTF-8. */
  text(): string;
  /** The body as JSON. An integer too large for a number is a bigint. */
  json<T = any>(): T;
  bytes(): Uint8Array<ArrayBuffer>;
}

export interface HttpResponse extends Message {
  readonly status: number;
  /** The URL that answered, after redirects. */
  readonly url: string;
  /** By name in any letter case. The keys are in lower case. */
  readonly headers: Record<string, string>;
  /** Such as `HTTP/1.1`. */
  readonly version: string;
}

/** A request that `http.all` can send. */
export interface PreparedRequest {
  readonly build: unknown;
}

type Verb = (path: string | URL, options?: RequestOptions) => HttpResponse;

/** Default headers and a cookie jar of its own. Any status is a response; only a failure to get one throws. */
export interface Client extends Record<"get" | "post" | "put" | "patch" | "delete" | "head" | "options", Verb> {
  /** Without a final slash; empty on a client for full URLs. */
  readonly baseUrl: string;
  /** Sets a header on every later request. */
  setHeader(name: string, value: string): void;
  request(method: string, path: string | URL, options?: RequestOptions): HttpResponse;
  /** Builds a request without sending it. */
  prepare(method: string, path: string | URL, options?: RequestOptions): PreparedRequest;
}

/** HTTP, under the lane's `http` rules. */
export const http: {
  /** A client whose requests give a path under this surface. */
  surface(name: string, options?: ClientOptions): Client;
  /** A client for full URLs. */
  client(options?: ClientOptions): Client;
  /** Sends requests concurrently, and returns the responses in their order. */
  all(requests: Iterable<PreparedRequest>): HttpResponse[];
};

/** A request that arrived in the inbox. It was answered with 200. */
export interface Delivery extends Message {
  readonly method: string;
  /** The path and query after the inbox's URL. */
  readonly path: string;
}

/** A URL of the case's own for the application's webhooks. The lane must say `inbox = true`. */
export const inbox: {
  url(): string;
  /** The oldest delivery not yet received. Throws when none arrives in time (10,000 by default). */
  receive(options?: { timeout?: number }): Delivery;
};
