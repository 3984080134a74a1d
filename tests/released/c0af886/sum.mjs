export default (input) => {
  let total = 0;
  for (let round = 0; round < 200; round++) for (let i = 1; i <= Number(input); i++) total = (total + i) % 1000003;
  return { answer: input, metrics: { cost: Number(input) + 2 } };
};
