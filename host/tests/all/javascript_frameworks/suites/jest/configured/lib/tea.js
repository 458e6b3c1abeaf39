exports.price = 4;
