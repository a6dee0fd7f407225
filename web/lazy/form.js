import { h, icon } from "../ui/dom.js";
import { reason } from "../ui/format.js";
import "./stylesheet.js";

let hints = 0;

/** @param {string} label @param {HTMLElement} control @param {string} [hint] */
export function field(label, control, hint) {
  const note = hint && h("small", { class: "hint", id: `hint-${hints++}` }, hint);
  if (note) control.setAttribute("aria-describedby", note.id);
  return h("div", { class: "field" }, h("label", { class: "field" }, label, control), note);
}

/** @type {(label: Child, checkbox: HTMLInputElement) => HTMLElement} */
export const choice = (label, checkbox) => h("label", { class: "choice" }, checkbox, label);

/** @param {Parameters<typeof h<"input">>[1]} props */
export const input = (props = {}) => h("input", { required: true, ...props });

/** For a search, in which capitals can be operators. @param {string} value */
export const queryInput = (value) => input({ value, dir: "auto", autocapitalize: "none", spellcheck: false });

export const checkbox = (checked = false) => h("input", { type: "checkbox", checked });

export const newPassword = () => input({ type: "password", autocomplete: "new-password", minLength: 8 });

export const PASSWORD_HINT = "8 characters or more.";

/** @param {[value: string | number, label: string][]} options @param {string | number} [chosen] */
export const select = (options, chosen) =>
  h(
    "select",
    {},
    ...options.map(([value, label]) =>
      h("option", { value: String(value), selected: value === chosen }, label),
    ),
  );

/**
 * A form that shows why it failed and keeps what was typed.
 * @param {Child[]} fields
 * @param {string} label of its button
 * @param {() => unknown} submit
 */
export function form(fields, label, submit) {
  const error = h("p", { class: "error", role: "alert" });
  const send = h("button", { class: "button primary" }, label);
  const element = h("form", {}, ...fields, error, send);
  element.onsubmit = async (event) => {
    event.preventDefault();
    // Not `disabled`, which would take the focus away.
    if (send.ariaDisabled) return;
    send.ariaDisabled = "true";
    error.textContent = "";
    try {
      await submit();
    } catch (failure) {
      error.textContent = reason(failure);
    }
    send.ariaDisabled = null;
  };
  return element;
}

/** @param {string} title @param {Child[]} content */
export function dialog(title, ...content) {
  const close = h("button", { class: "tool", title: "Close", onclick: () => element.close() }, icon("close"));
  const heading = h("div", { class: "title" }, h("h2", {}, title), close);
  const element = h("dialog", { ariaLabel: title }, h("div", {}, heading, ...content));
  element.onclose = () => element.remove();
  element.onpointerdown = ({ target }) => void (target === element && element.close());
  document.body.append(element);
  element.showModal();
  /** @type {HTMLElement | null} */ (element.querySelector("input, select, textarea"))?.focus();
  return element;
}

/** A form in a dialog, which closes when it succeeds. @param {string} title @param {Child[]} fields @param {string} label @param {() => unknown} submit */
export function ask(title, fields, label, submit) {
  const element = dialog(
    title,
    form(fields, label, async () => {
      await submit();
      element.close();
    }),
  );
}
