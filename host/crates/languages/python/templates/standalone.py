from tapgate import check, context


def run() -> None:
    # With a surface called "api" in the registry and in this row's lane, and `http` and `must` imported:
    #     response = http.surface("api").get("/healthz")
    #     must.status(response, 200)
    check.matches(context.reference, "^[a-z0-9]+$", "the case has a name for what it creates")
