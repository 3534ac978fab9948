import { useState } from "../vendor/preact.js";

/** Hands a form's fields to `action`. After an error the form stays as it was typed. */
export function useSubmit(action) {
  const [state, setState] = useState({});
  async function submit(event) {
    event.preventDefault();
    if (state.isBusy) return;
    setState({ isBusy: true });
    try {
      await action(Object.fromEntries(new FormData(event.currentTarget)));
      setState({});
    } catch (error) {
      setState({ error });
    }
  }
  return { submit, ...state };
}
