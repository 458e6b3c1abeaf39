import { check, context } from "tapgate";

export default function () {
  // With a surface called "api" in the registry and in this row's lane, and `http` imported:
  //   check.status(http.surface("api").get("/healthz"), 200);
  check.matches(context.reference, /^[a-z0-9]+$/, "the case has a name for what it creates");
}
