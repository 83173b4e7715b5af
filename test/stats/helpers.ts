export const build = (count, row) => Array.from({ length: count }, (_, index) => row(index));
export const width = ({ lower, upper }) => upper - lower;
export const mean = (values) => values.reduce((sum, value) => sum + value, 0) / values.length;
