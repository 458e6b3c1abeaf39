export let count = await Promise.resolve(0);
export const bump = () => count++;
