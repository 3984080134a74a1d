export default (text) => {
  let sum = 0;
  for (let k = 0; k <= 5000 * Number(text); k++) sum += k <= Number(text) ? k : 0;
  return `${sum}\n`;
};
