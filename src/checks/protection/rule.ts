/** What may become of one path. */
export interface Rule {
  /** Why, in words that follow "It is protected:". They never quote a check, which may be hidden. */
  why: string;
  /** For a file that may change in part. Without it, the file must stay as it is, or stay absent. */
  restore?: Restore;
  /** The file may also be deleted, when it holds no protected part. */
  mixed?: boolean;
}

/**
 * Gives `now` with its protected parts as they are in `before`, and `now` itself if they are.
 * An absent file is the empty text.
 */
export type Restore = (before: string, now: string) => string;
