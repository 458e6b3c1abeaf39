;; A test file that makes any sequence of calls. The test replaces the two words in capitals with them.
(component
  (import "tapgate:scenario/tests@0.1.1" (instance $tests
    (type $record (record (field "file" string) (field "line" u32) (field "column" u32)))
    (export "position" (type $position (eq $record)))
    (export "declare-test" (func (param "file" string) (param "titles" (list string))
      (param "at" (option $position)) (param "is-focused" bool) (result u32)))
    (export "select-tests" (func (result (list u32))))
    (export "begin-test" (func (param "index" u32) (param "timeout-ms" (option u64))))
    (export "count-assertions" (func (param "count" u32)))
    (export "fail-test" (func (param "name" string) (param "message" (option string))
      (param "expected" (option string)) (param "actual" (option string)) (param "at" (option $position))))
    (export "end-test" (func (param "skip-reason" (option string))))))

  (core module $allocator
    (memory (export "memory") 1)
    (func (export "realloc") (param i32 i32 i32 i32) (result i32) (i32.const 1024)))
  (core instance $allocator (instantiate $allocator))
  (alias core export $allocator "memory" (core memory $memory))
  (alias core export $allocator "realloc" (core func $realloc))
  (core func $declare (canon lower (func $tests "declare-test") (memory $memory)))
  (core func $select (canon lower (func $tests "select-tests") (memory $memory) (realloc $realloc)))
  (core func $begin (canon lower (func $tests "begin-test")))
  (core func $count (canon lower (func $tests "count-assertions")))
  (core func $fail (canon lower (func $tests "fail-test") (memory $memory)))
  (core func $end (canon lower (func $tests "end-test") (memory $memory)))

  (core module $main
    (import "host" "memory" (memory 1))
    (import "host" "declare" (func $declare-test (param i32 i32 i32 i32 i32 i32 i32 i32 i32 i32) (result i32)))
    (import "host" "select" (func $select-tests (param i32)))
    (import "host" "begin" (func $begin-test (param i32 i32 i64)))
    (import "host" "count" (func $count-assertions (param i32)))
    (import "host" "fail" (func $fail-test (param i32 i32 i32 i32 i32 i32 i32 i32 i32 i32 i32 i32 i32 i32 i32 i32)))
    (import "host" "end" (func $end-test (param i32 i32 i32)))
    (data (i32.const 0) "/project/scenarios/t.wasm")
    (data (i32.const 32) "abc")
    (data (i32.const 40) "stray failure")

    ;; Declares a test whose title is the letter number `index`.
    (func $declare (param $index i32)
      (i32.store (i32.const 64) (i32.add (i32.const 32) (local.get $index)))
      (i32.store (i32.const 68) (i32.const 1))
      (drop (call $declare-test (i32.const 0) (i32.const 25) (i32.const 64) (i32.const 1)
        (i32.const 0) (i32.const 0) (i32.const 0) (i32.const 0) (i32.const 0) (i32.const 0))))
    (func $begin (param $index i32) (call $begin-test (local.get $index) (i32.const 0) (i64.const 0)))
    (func $end (call $end-test (i32.const 0) (i32.const 0) (i32.const 0)))
    (func $pass (param $index i32) (call $begin (local.get $index)) (call $count-assertions (i32.const 1)) (call $end))
    (func $fail
      (call $fail-test (i32.const 40) (i32.const 13) (i32.const 0) (i32.const 0) (i32.const 0) (i32.const 0)
        (i32.const 0) (i32.const 0) (i32.const 0) (i32.const 0) (i32.const 0) (i32.const 0) (i32.const 0)
        (i32.const 0) (i32.const 0) (i32.const 0)))

    ;; The inserted body runs on the instance that selects every test. Any later instance passes its tests.
    (func (export "run-tests") (local $index i32)
      DECLARATIONS
      (call $select-tests (i32.const 72))
      (if (i32.eq (i32.load (i32.const 76)) (i32.const 3)) (then BODY (return)))
      (loop $next
        (if (i32.lt_u (local.get $index) (i32.load (i32.const 76)))
          (then
            (call $pass (i32.load offset=1024 (i32.mul (local.get $index) (i32.const 4))))
            (local.set $index (i32.add (local.get $index) (i32.const 1)))
            (br $next))))))
  (core instance $main (instantiate $main (with "host" (instance
    (export "memory" (memory $memory))
    (export "declare" (func $declare))
    (export "select" (func $select))
    (export "begin" (func $begin))
    (export "count" (func $count))
    (export "fail" (func $fail))
    (export "end" (func $end))))))
  (func (export "run-tests") (canon lift (core func $main "run-tests"))))
