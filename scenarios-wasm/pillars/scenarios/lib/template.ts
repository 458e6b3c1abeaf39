import { context } from "tapgate";

/** A fixture, with each `{{name}}` filled in. */
export function template(path: string, values: Record<string, string> = {}): string {
  return context.fixture(path).replace(/\{\{(\w+)\}\}/g, (blank, name) => {
    if (values[name] === undefined) throw new Error(`${path}: no value for ${blank}`);
    return values[name];
  });
}
