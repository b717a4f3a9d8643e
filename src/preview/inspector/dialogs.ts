/**
 * A dialog halts the whole tab until it is answered, so one is shown only straight after the user's
 * own click or key. Any other is accepted and logged.
 */
export class Dialogs {
  private mayShow = false;

  constructor() {
    const allow = ({ isTrusted }: Event): void => void (this.mayShow ||= isTrusted);
    for (const type of ['pointerdown', 'keydown']) addEventListener(type, allow, { capture: true });
    window.alert = this.guard('alert', alert, () => undefined);
    window.confirm = this.guard('confirm', confirm, () => true);
    window.prompt = this.guard('prompt', prompt, (suggestion) => suggestion ?? '');
  }

  /** Until the user next acts in the page. */
  answerByDefault(): void {
    this.mayShow = false;
  }

  private guard<Answer>(
    name: string,
    show: (message?: string, suggestion?: string) => Answer,
    accept: (suggestion?: string) => Answer,
  ): typeof show {
    return (message = '', suggestion) => {
      if (this.mayShow && navigator.userActivation.isActive) return show(message, suggestion);
      console.warn(`[${name}, accepted]`, message);
      return accept(suggestion);
    };
  }
}
