from tapgate import Error, check, context, log, must, select, sign, step
from tapgate.context import reference


async def return_async(value):
    return value


def get_error_code(function, *arguments):
    try:
        function(*arguments)
    except Error as error:
        return error.code


async def run():
    with step("values"):
        assert check.ok([0]) is True
        check.equal({"a": (1, 2.0), "b": None}, {"b": None, "a": [1, 2]})
        check.equal(b"\xff", bytearray(b"\xff"))
        check.not_equal(2**70, 2**70 + 1)
        check.not_equal(True, 1)
        check.json_equal('{"a": 1}', '{ "a":1 }')
        check.subset({"a": 1, "b": 2}, {"a": 1})
        check.same_items([1, 2], [2, 1])
        check.contains("théière", "é")
        check.lacks([1], 2)
        check.less(29, 100)
        check.at_most(1, 1)
        check.at_least(1, 1)
        check.greater("b", "a")
        check.sorted([3, 2, 2], descending=True)
        check.matches("order 12", r"\d+$")
        check.json_path({"a": [5]}, "$.a[0]", 5)
        must.schema(1, {"type": "integer"})
        assert select({"a": [1, 2]}, "$.a[*]") == [1, 2]
        assert await return_async(3) == 3

    with step("polls"):
        attempts = []

        def third_time():
            attempts.append("attempt")
            assert len(attempts) > 1
            must.greater(len(attempts), 2)
            return {"ready": len(attempts)}["ready"] if len(attempts) > 3 else {}["ready"]

        assert must.eventually(third_time) == 4
        assert check.eventually(iter([False, False, True]).__next__) is True
        assert must.eventually(lambda: return_async(7)) == 7
        assert must.eventually(iter([(False, "none"), (True, "id")]).__next__) == (True, "id")
        assert must.eventually(iter([None, [], [3]]).__next__) == [3]

        def only_asserts():
            assert attempts

        assert must.eventually(only_asserts) is None

    with step("context"):
        assert (context.variant, context.reference, len(context.run_id)) == (None, reference, 16)
        assert (context.param("absent"), context.param("absent", 5)) == (None, 5)
        assert context.unique("org") != context.unique("org")
        context.write_out("a/note.txt", "thé")
        assert context.read_out("a/note.txt") == "thé".encode()
        check.file_exists("a/note.txt")
        check.file_matches("a/note.txt", "^th")
        check.file_absent("other")
        assert get_error_code(context.read_out, "other") == "not-found"
        log.info("a note", 1, "\udc80")

    with step("signatures"):
        assert sign.digest("sha1", "") == "da39a3ee5e6b4b0d3255bfef95601890afd80709"
        assert sign.verify_hmac("sha256", "key", b"message", sign.hmac("sha256", "key", "message"))
        assert not sign.verify_hmac("sha256", "key", b"other", sign.hmac("sha256", "key", "message"))
        token = sign.jwt("HS256", "key", {"sub": "ann"})
        assert sign.verify_jwt("HS256", "key", token) == {"sub": "ann"}
        assert get_error_code(sign.verify_jwt, "HS256", "wrong", token) == "failed"
