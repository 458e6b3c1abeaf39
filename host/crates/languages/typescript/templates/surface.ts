import { check, http } from "tapgate";

export default function () {
  const response = http.surface("SURFACE").get("/PATH", { redirect: false });
  // Once you know what it should answer, be exact: check.status(response, 200).
  check.less(
    response.status,
    400,
    "the path is served (if not, change it in this scenario, or `url` in registry.toml)",
  );
}
