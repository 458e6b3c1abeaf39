exports.__esModule = true;
exports.default = "tea";
