// The refusals that a user who has looked into them may turn into warnings. The service's message names each check.

export const HOW_TO_CONFIRM = / ?If it is meant, add "confirmed": \["(\w+)"\] to the inputs\./;

export const checkOf = ({ message }) => message.match(HOW_TO_CONFIRM)?.[1];
