import type { Markup } from "../../report/markup.ts";
import type { Notification } from "../protocol.ts";
import type { Connection } from "./connection.ts";

/** What a screen is given to work with. */
export interface Host {
  link: Connection;
  /** Asks for the screen to be drawn again, soon. */
  changed(): void;
}

export type Fields = Record<string, string | undefined>;

/** What one address of the page shows. */
export interface Screen {
  draw(): { title: string; body: Markup };
  /** Called after each time that it has been painted. */
  drawn?(): void;
  /** Called whenever there is a new connection. */
  connect(): void;
  close(): void;
  notify?(notification: Notification): void;
  /** A form was sent with the button of this value. Gives whether it was granted. */
  act?(action: string, fields: Fields): Promise<boolean>;
  toggle?(id: string, isOpen: boolean): void;
}
