module.exports = { addReporter() {} };
