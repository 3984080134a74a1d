export default (n) => (n / (n > 2 ? 4 : 3)).toFixed(7);
