expect.extend({
  toHaveStatus(response, expected) {
    const hint = this.utils.matcherHint("toHaveStatus", "response", "status", { isNot: this.isNot });
    return {
      pass: response.status === expected,
      message: () =>
        `${hint}\n\nExpected: ${expected}\nReceived: ${response.status} ${this.utils.stringify(response.data)}`,
    };
  },

  toBeRecent(timestamp) {
    return {
      pass: Math.abs(Date.now() - Date.parse(timestamp)) < 300_000,
      message: () => `expected ${this.utils.printReceived(timestamp)} to be within 5 minutes of now`,
    };
  },
});
