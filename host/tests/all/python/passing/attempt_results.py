from functools import partial

from tapgate import check, must

calls = []


def list_orders():
    check.ok(True, "the helper's own check")
    calls.append(None)
    return [7] if len(calls) >= 3 else []


def verify_orders(expected=7):
    assert list_orders() == [expected]


async def verify_orders_later():
    verify_orders()


class Shop:
    def verify(self):
        return self.verify_orders()

    def verify_orders(self):
        if not list_orders():
            return False
        verify_orders()


def run():
    assert must.eventually(lambda: next(iter(list_orders()), None)) == 7
    assert len(calls) == 3
    assert must.eventually(lambda: {"count": len(list_orders()) - 1}) == {"count": 0}

    def verify_locally():
        verify_orders()

    for attempt in (
        *(lambda: verify_orders(7), lambda: verify_locally()),
        lambda: verify_orders_later(),
        lambda: Shop().verify(),
        lambda: (verify_orders(), verify_locally()),
        lambda: [verify_orders(order) for order in list_orders()],
        partial(verify_orders, 7),
        Shop().verify,
    ):
        must.eventually(attempt, timeout=1)
    body = {"note": None}
    assert body.get("absent") is None
    check.equal(body.get("absent"), None)
    check.equal(body["note"], body["note"])
