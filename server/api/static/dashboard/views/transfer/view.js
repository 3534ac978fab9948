export const Transfer = () => null;
