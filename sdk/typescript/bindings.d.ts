// Generated from the WIT by host/tests/all/conformance/bindings.rs. To update it, run
// `TAPGATE_UPDATE_GENERATED=1 cargo test -p tapgate --test all conformance::bindings`.
//
// componentize-qjs provides each interface as a module. A function whose WIT result is a `result`
// returns the value, or throws an Error whose `payload` is the WIT error.
// deno-fmt-ignore-file

declare module "tapgate:javascript/loader" {
  const bindings: {
    resolveImport(importer: string, specifier: string, isRequire: boolean, conditions: Array<string>): string;
    compileModule(path: string, source: Uint8Array): string;
  };
  export default bindings;
}

declare module "tapgate:javascript/node" {
  export type Error = import("tapgate:scenario/types@0.1.1").Error;
  export type AesMode = "ecb" | "cbc" | "ctr";
  export type CompressionFormat = "gzip" | "zlib" | "raw";
  export type SignatureScheme = { name: string; digest: string; saltLength: number };
  const bindings: {
    hasPlaceholder(bytes: Uint8Array): boolean;
    rejectEncodedPlaceholder(text: string): void;
    computeDigest(digest: string, message: Uint8Array): Uint8Array<ArrayBuffer>;
    computeHmac(digest: string, key: Uint8Array, message: Uint8Array): Uint8Array<ArrayBuffer>;
    derivePbkdf2(digest: string, password: Uint8Array, salt: Uint8Array, iterations: number, length: number): Uint8Array<ArrayBuffer>;
    deriveHkdf(digest: string, key: Uint8Array, salt: Uint8Array, info: Uint8Array, length: number): Uint8Array<ArrayBuffer>;
    applyAes(mode: AesMode, isEncryption: boolean, key: Uint8Array, iv: Uint8Array, data: Uint8Array): Uint8Array<ArrayBuffer>;
    computeGhash(key: Uint8Array, additionalData: Uint8Array, ciphertext: Uint8Array): Uint8Array<ArrayBuffer>;
    generateRsaKey(modulusBits: number): Uint8Array<ArrayBuffer>;
    derivePublicPoint(curve: string, privateKey: Uint8Array): Uint8Array<ArrayBuffer>;
    isValidPoint(curve: string, publicKey: Uint8Array): boolean;
    deriveSharedSecret(curve: string, privateKey: Uint8Array, publicKey: Uint8Array): Uint8Array<ArrayBuffer>;
    sign(scheme: SignatureScheme, privateKey: Uint8Array, message: Uint8Array): Uint8Array<ArrayBuffer>;
    verify(scheme: SignatureScheme, publicKey: Uint8Array, message: Uint8Array, signature: Uint8Array): boolean;
    encryptRsaOaep(digest: string, publicKey: Uint8Array, label: Uint8Array, plaintext: Uint8Array): Uint8Array<ArrayBuffer>;
    decryptRsaOaep(digest: string, privateKey: Uint8Array, label: Uint8Array, ciphertext: Uint8Array): Uint8Array<ArrayBuffer>;
    compress(format: CompressionFormat, level: number, data: Uint8Array): Uint8Array<ArrayBuffer>;
    decompress(format: CompressionFormat, data: Uint8Array): Uint8Array<ArrayBuffer>;
    computeCrc32(data: Uint8Array, initialValue: number): number;
  };
  export default bindings;
}

declare module "tapgate:javascript/runtime" {
  export type Sensitivity = "base" | "accent" | "case" | "variant";
  export type CaseFirst = "upper" | "lower" | "false";
  export type Collation = { locale: string; sensitivity: Sensitivity; caseFirst: CaseFirst | null; isNumeric: boolean | null; ignoresPunctuation: boolean | null };
  const bindings: {
    place(stack: string): [string, number, number, boolean, string | null] | null;
    park(): number;
    resume(id: number): void;
    now(): number;
    sleep(milliseconds: number): void;
    random(length: number): Uint8Array<ArrayBuffer>;
    hasLongNumber(json: string): boolean;
    encode(text: string): Uint8Array<ArrayBuffer>;
    encodingName(label: string): string | null;
    decode(encoding: string, bytes: Uint8Array, keepBom: boolean): [string, boolean];
    parseUrl(input: string, base: string | null): Array<string> | null;
    editUrl(href: string, part: string, value: string): Array<string> | null;
    parseQuery(query: string): Array<[string, string]>;
    writeQuery(pairs: Array<[string, string]>): string;
    canonicalizeLocale(tag: string): string | null;
    compareText(left: string, right: string, collation: Collation): number;
  };
  export default bindings;
}

declare module "tapgate:scenario/app@0.1.1" {
  export type Error = import("tapgate:scenario/types@0.1.1").Error;
  export type Json = import("tapgate:scenario/types@0.1.1").Json;
  const bindings: {
    call(capability: string, input: Json): Json;
  };
  export default bindings;
}

declare module "tapgate:scenario/assert@0.1.1" {
  export type Error = import("tapgate:scenario/types@0.1.1").Error;
  export type Json = import("tapgate:scenario/types@0.1.1").Json;
  export type Position = import("tapgate:scenario/types@0.1.1").Position;
  export type Response = import("tapgate:scenario/http@0.1.1").Response;
  export type Order = "less" | "at-most" | "at-least" | "greater";
  export type Attempt = "again" | "passed" | "gave-up";
  export type AttemptResult = { tag: "nothing" } | { tag: "condition"; val: boolean } | { tag: "empty"; val: string } | { tag: "handle"; val: string } | { tag: "value" };
  const bindings: {
    ok(condition: boolean, name: string): boolean;
    equal(actual: Json, expected: Json, name: string): boolean;
    notEqual(actual: Json, unexpected: Json, name: string): boolean;
    subset(actual: Json, expected: Json, name: string): boolean;
    sameItems(actual: Json, expected: Json, name: string): boolean;
    contains(actual: Json, wanted: Json, name: string): boolean;
    lacks(actual: Json, unwanted: Json, name: string): boolean;
    compare(actual: Json, order: Order, bound: Json, name: string): boolean;
    sorted(actual: Json, descending: boolean, name: string): boolean;
    matches(text: string, pattern: string, name: string): boolean;
    jsonPath(document: Json, path: string, expected: Json, name: string): boolean;
    schema(actual: Json, schema: Json, name: string): boolean;
    status(response: Response, expected: number, name: string): boolean;
    header(response: Response, header: string, expected: string | null, name: string): boolean;
    fileExists(path: string, name: string): boolean;
    fileAbsent(path: string, name: string): boolean;
    fileMatches(path: string, pattern: string, name: string): boolean;
    select(document: Json, path: string): Json;
    locate(at: Position): void;
    raised(error: Error, at: Position | null): void;
    beginStep(name: string): void;
    endStep(): void;
    beginPoll(timeoutMs: bigint | null, intervalMs: bigint | null): void;
    checkAttemptResult(returned: AttemptResult, name: string): boolean;
    endAttempt(): Attempt;
  };
  export default bindings;
}

declare module "tapgate:scenario/browser@0.1.1" {
  export type Error = import("tapgate:scenario/types@0.1.1").Error;
  export type Json = import("tapgate:scenario/types@0.1.1").Json;
  class Page {
    #private;
    private constructor();
    static open(surface: string | null, target: string): Page;
    goto(target: string): void;
    setTimeout(milliseconds: bigint): void;
    url(): string;
    title(): string;
    status(): number;
    evaluate(expression: string): Json;
    screenshot(path: string): void;
    document(): Locator;
    [Symbol.dispose](): void;
  }
  export type { Page };
  class Locator {
    #private;
    private constructor();
    byCss(selector: string): Locator;
    byText(text: string): Locator;
    byRole(role: string, name: string | null): Locator;
    byLabel(label: string): Locator;
    nth(index: number): Locator;
    click(): void;
    hover(): void;
    fill(text: string): void;
    press(key: string): void;
    select(choice: string): void;
    setChecked(checked: boolean): void;
    text(): string;
    value(): string;
    attribute(name: string): string | null;
    isChecked(): boolean;
    texts(): Array<string>;
    count(): number;
    isVisible(): boolean;
    wait(visible: boolean): void;
    [Symbol.dispose](): void;
  }
  export type { Locator };
  const bindings: {
    readonly Page: typeof Page;
    readonly Locator: typeof Locator;
  };
  export default bindings;
}

declare module "tapgate:scenario/context@0.1.1" {
  export type Error = import("tapgate:scenario/types@0.1.1").Error;
  export type Json = import("tapgate:scenario/types@0.1.1").Json;
  const bindings: {
    param(name: string): Json | null;
    secret(name: string): string;
    fixture(path: string): Uint8Array<ArrayBuffer>;
    fixtureText(path: string): string;
    readOut(path: string): Uint8Array<ArrayBuffer>;
    writeOut(path: string, contents: Uint8Array): void;
    skip(reason: string): void;
    variantName(): string | null;
    reference(): string;
    runId(): string;
    unique(prefix: string): string;
  };
  export default bindings;
}

declare module "tapgate:scenario/crypto@0.1.1" {
  export type Error = import("tapgate:scenario/types@0.1.1").Error;
  export type Json = import("tapgate:scenario/types@0.1.1").Json;
  const bindings: {
    digest(algorithm: string, message: Uint8Array): string;
    hmac(algorithm: string, key: string, message: Uint8Array): string;
    verifyHmac(algorithm: string, key: string, message: Uint8Array, signature: string): boolean;
    signJwt(algorithm: string, key: string, claims: Json): string;
    verifyJwt(algorithm: string, key: string, token: string): Json;
    signMessage(algorithm: string, key: string, message: Uint8Array): string;
    derivePublicKey(key: string): Json | null;
  };
  export default bindings;
}

declare module "tapgate:scenario/docker@0.1.1" {
  export type Error = import("tapgate:scenario/types@0.1.1").Error;
  export type Client = import("tapgate:scenario/http@0.1.1").Client;
  class Volume {
    #private;
    private constructor();
    static create(): Volume;
    [Symbol.dispose](): void;
  }
  export type { Volume };
  class Spec {
    #private;
    constructor();
    image(reference: string): void;
    ofVariant(name: string): void;
    name(name: string): void;
    command(argv: Array<string>): void;
    args(args: Array<string>): void;
    env(name: string, value: string): void;
    user(user: string): void;
    workdir(path: string): void;
    stdin(contents: Uint8Array): void;
    file(path: string, contents: Uint8Array, mode: number | null): void;
    mountVolume(target: string, source: Volume, readOnly: boolean): void;
    mountFixtures(target: string, path: string): void;
    mountOut(target: string): void;
    mountHost(target: string, name: string): void;
    port(port: number): void;
    readyLog(pattern: string, times: number): void;
    readyPort(port: number): void;
    readyHttp(port: number, path: string): void;
    readyHealthy(): void;
    readyCommand(argv: Array<string>): void;
    timeout(milliseconds: bigint): void;
    gate(): void;
    [Symbol.dispose](): void;
  }
  export type { Spec };
  class Invocation {
    #private;
    constructor(argv: Array<string>);
    env(name: string, value: string): void;
    user(user: string): void;
    workdir(path: string): void;
    stdin(contents: Uint8Array): void;
    timeout(milliseconds: bigint): void;
    [Symbol.dispose](): void;
  }
  export type { Invocation };
  class Outcome {
    #private;
    private constructor();
    exitCode(): number;
    stdout(): string;
    stderr(): string;
    stdoutBytes(): Uint8Array<ArrayBuffer>;
    file(path: string): Uint8Array<ArrayBuffer>;
    fileText(path: string): string;
    [Symbol.dispose](): void;
  }
  export type { Outcome };
  class Container {
    #private;
    private constructor();
    name(): string;
    exec(command: Invocation): Outcome;
    http(port: number): Client;
    logs(): string;
    waitForLog(pattern: string, times: number, timeoutMs: bigint | null): void;
    file(path: string): Uint8Array<ArrayBuffer>;
    fileText(path: string): string;
    writeFile(path: string, contents: Uint8Array, mode: number | null): void;
    copyOut(path: string, to: string): void;
    wait(timeoutMs: bigint | null): Outcome;
    stop(graceMs: bigint | null): void;
    kill(signal: string | null): void;
    restart(): void;
    pause(): void;
    unpause(): void;
    disconnect(): void;
    reconnect(): void;
    [Symbol.dispose](): void;
  }
  export type { Container };
  const bindings: {
    readonly Volume: typeof Volume;
    readonly Spec: typeof Spec;
    readonly Invocation: typeof Invocation;
    readonly Outcome: typeof Outcome;
    readonly Container: typeof Container;
    run(spec: Spec): Outcome;
    start(spec: Spec): Container;
  };
  export default bindings;
}

declare module "tapgate:scenario/files@0.1.1" {
  export type FileError = "not-found" | "not-directory" | "is-directory" | "denied" | "too-large" | "failed";
  export type Metadata = { isDirectory: boolean; size: bigint };
  const bindings: {
    readFile(path: string): Uint8Array<ArrayBuffer>;
    listDirectory(path: string): Array<string>;
    getMetadata(path: string): Metadata;
    listEnvironment(): Array<[string, string]>;
  };
  export default bindings;
}

declare module "tapgate:scenario/http@0.1.1" {
  export type Error = import("tapgate:scenario/types@0.1.1").Error;
  export type Json = import("tapgate:scenario/types@0.1.1").Json;
  export type Pollable = import("wasi:io/poll@0.2.12").Pollable;
  class Client {
    #private;
    constructor();
    static surface(name: string): Client;
    setHeader(name: string, value: string): void;
    baseUrl(): string;
    [Symbol.dispose](): void;
  }
  export type { Client };
  class Request {
    #private;
    constructor(via: Client, method: string, target: string);
    static passthrough(method: string, url: string): Request;
    header(name: string, value: string): void;
    headerBytes(name: string, value: Uint8Array): void;
    basicAuth(user: string, password: string): void;
    query(name: string, value: string): void;
    jsonBody(value: Json): void;
    form(name: string, value: string): void;
    part(name: string, contents: Uint8Array, filename: string | null, contentType: string | null): void;
    body(contents: Uint8Array): void;
    followRedirects(follow: boolean): void;
    maxRedirects(count: number): void;
    timeout(milliseconds: bigint): void;
    [Symbol.dispose](): void;
  }
  export type { Request };
  class Response {
    #private;
    private constructor();
    status(): number;
    peekStatus(): number;
    reason(): string;
    url(): string;
    redirectCount(): number;
    header(name: string): string | null;
    headers(): Array<[string, string]>;
    headerBytes(): Array<[string, Uint8Array<ArrayBuffer>]>;
    removedEncoding(): string | null;
    text(): string;
    bytes(): Uint8Array<ArrayBuffer>;
    version(): string;
    [Symbol.dispose](): void;
  }
  export type { Response };
  class PendingResponse {
    #private;
    private constructor();
    subscribe(): Pollable;
    [Symbol.dispose](): void;
  }
  export type { PendingResponse };
  const bindings: {
    readonly Client: typeof Client;
    readonly Request: typeof Request;
    readonly Response: typeof Response;
    readonly PendingResponse: typeof PendingResponse;
    send(request: Request): Response;
    sendAll(requests: Array<Request>): Array<{ tag: "ok"; val: Response } | { tag: "err"; val: Error }>;
    start(request: Request): PendingResponse;
    finish(pending: PendingResponse): Response;
  };
  export default bindings;
}

declare module "tapgate:scenario/inbox@0.1.1" {
  export type Error = import("tapgate:scenario/types@0.1.1").Error;
  class Delivery {
    #private;
    private constructor();
    method(): string;
    path(): string;
    header(name: string): string | null;
    text(): string;
    bytes(): Uint8Array<ArrayBuffer>;
    [Symbol.dispose](): void;
  }
  export type { Delivery };
  const bindings: {
    readonly Delivery: typeof Delivery;
    url(): string;
    receive(timeoutMs: bigint | null): Delivery;
  };
  export default bindings;
}

declare module "tapgate:scenario/judge@0.1.1" {
  export type Error = import("tapgate:scenario/types@0.1.1").Error;
  const bindings: {
    assess(prompt: string, subject: string, criterion: string, name: string): boolean;
  };
  export default bindings;
}

declare module "tapgate:scenario/log@0.1.1" {
  export type Level = "debug" | "info" | "warn" | "error";
  const bindings: {
    write(level: Level, message: string): void;
  };
  export default bindings;
}

declare module "tapgate:scenario/tests@0.1.1" {
  export type Position = import("tapgate:scenario/types@0.1.1").Position;
  const bindings: {
    listFiles(): Array<string>;
    declareTest(file: string, titles: Array<string>, at: Position | null, isFocused: boolean): number;
    selectTests(): Array<number>;
    beginTest(index: number, timeoutMs: bigint | null): void;
    countAssertions(count: number): void;
    failTest(name: string, message: string | null, expected: string | null, actual: string | null, at: Position | null): void;
    disableRetry(): void;
    endTest(skipReason: string | null): void;
  };
  export default bindings;
}

declare module "tapgate:scenario/timers@0.1.1" {
  export type Pollable = import("wasi:io/poll@0.2.12").Pollable;
  const bindings: {
    startTimer(milliseconds: number): Pollable;
  };
  export default bindings;
}

declare module "tapgate:scenario/types@0.1.1" {
  export type Error = { code: string; message: string };
  export type Position = { file: string; line: number; column: number };
  export type Json = string;
}

declare module "wasi:io/poll@0.2.12" {
  class Pollable {
    #private;
    private constructor();
    ready(): boolean;
    block(): void;
    [Symbol.dispose](): void;
  }
  export type { Pollable };
  const bindings: {
    readonly Pollable: typeof Pollable;
    poll(in_: Array<Pollable>): Array<number>;
  };
  export default bindings;
}
