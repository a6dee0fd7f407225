import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["target/", "dist/", "test-results/"] },
  js.configs.recommended,
  {
    rules: {
      eqeqeq: ["error", "always", { null: "ignore" }],
      "no-var": "error",
      "prefer-const": "error",
      "max-lines": ["error", 300],
    },
  },
  {
    files: ["web/**/*.js"],
    languageOptions: { globals: globals.browser },
    rules: {
      "no-multi-str": "error",
      "no-restricted-syntax": [
        "error",
        { selector: "TemplateElement[value.raw=/\\n/]", message: "The server trims lines: keep a string on one." },
        {
          selector: "Identifier[name=/^(innerHTML|outerHTML|insertAdjacentHTML|setHTMLUnsafe)$/]",
          message: "Text from users and feeds stays text: build elements with h().",
        },
      ],
    },
  },
  {
    files: ["web/state/*.js"],
    rules: { "no-restricted-imports": ["error", { patterns: ["../*"] }] },
  },
  {
    files: ["web/main.js", "web/ui/*.js"],
    // A static import would pull these into the first load.
    rules: { "no-restricted-imports": ["error", { patterns: ["**/lazy/*", "**/pages/*"] }] },
  },
  {
    // These run in Node, and hand functions to the page.
    files: ["tests/**/*.js", "benches/**/*.js"],
    languageOptions: { globals: { ...globals.node, ...globals.browser } },
  },
];
