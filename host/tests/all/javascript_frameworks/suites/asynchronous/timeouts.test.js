test("fails in a busy loop with timed out", () => {
  while (true);
}, 20);
test("passes on the next instance", () => expect(1).toBe(1));
test("fails with more than once", (done) => {
  expect(1).toBe(1);
  done();
  setTimeout(done, 1);
});
