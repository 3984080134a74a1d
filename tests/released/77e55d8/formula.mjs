export default (text) => `${(Number(text) * (Number(text) + 1)) / 2}\n`;
