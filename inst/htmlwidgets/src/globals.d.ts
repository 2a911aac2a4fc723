// The parts of htmlwidgets, Shiny and crosstalk that the explorer uses.

declare const HTMLWidgets: {
  shinyMode: boolean;
  widget(definition: {
    name: string;
    type: "output";
    factory(host: HTMLElement): {
      renderValue(page: import("./types.js").Page): void;
      resize(): void;
    };
  }): void;
};

declare const Shiny: { setInputValue(name: string, value: unknown): void };

declare namespace crosstalk {
  class SelectionHandle {
    constructor(group: string);
    set(keys: string[]): void;
    clear(): void;
    close(): void;
    on(
      type: "change",
      listener: (event: { sender: unknown; value?: string[] | null }) => void,
    ): void;
  }
  class FilterHandle extends SelectionHandle {}
}
