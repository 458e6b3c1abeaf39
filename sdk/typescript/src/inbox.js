import bindings from "tapgate:scenario/inbox@0.1.1";
import { guardMethods } from "./arguments.js";
import { rejectProperties, toOptionalMilliseconds, validateOptions } from "./conversions.js";
import { callHost } from "./failure.js";
import { Message } from "./message.js";

class Delivery extends Message {
  #handle;

  /** @param {import("tapgate:scenario/inbox@0.1.1").Delivery} handle */
  constructor(handle) {
    super(handle);
    this.#handle = handle;
  }

  get method() {
    return this.#handle.method();
  }

  get path() {
    return this.#handle.path();
  }
}

rejectProperties(Delivery, { headers: "header(name)", body: "text()", data: "json()", url: "path" });

/** @type {typeof import("../types/http.d.ts").inbox} */
export const inbox = {
  url: () => callHost(() => bindings.url()),
  receive(options) {
    validateOptions(options, ["timeout"], "inbox.receive");
    return new Delivery(callHost(() => bindings.receive(toOptionalMilliseconds(options?.timeout))));
  },
};

guardMethods(inbox);
