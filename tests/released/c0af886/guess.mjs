export default (input, { params, seed }) => ({
  answer: input,
  metrics: { cost: Number(input) * (10 + (Number(params.k) - 6) ** 2) + (seed % 3) },
});
