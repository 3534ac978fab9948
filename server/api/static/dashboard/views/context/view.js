export const Context = () => null;
