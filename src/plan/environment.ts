// The environment that programs inherit. Nothing shows which variables a program reads, so a change to any of them
// counts, except to those that differ between logins, terminals and jobs. docs/reference/read-sets.md lists them.
import { digest, loadCrypto } from "../core/digest.ts";
import { isSecretName } from "../core/secrets.ts";
import type { EnvironmentDigests } from "../record/entries.ts";

/** The variables whose changes do not count. PATH is among them, since the programs found on it are in read sets. */
export const IGNORED_VARIABLES = `
  _ PATH PWD OLDPWD SHLVL SHELL USER LOGNAME MAIL HOSTNAME MOTD_SHOWN TMPDIR TMP TEMP KRB5CCNAME SSH_* SUDO_* XDG_*
  DBUS_* GPG_* DISPLAY WAYLAND_DISPLAY XAUTHORITY SESSION_MANAGER DESKTOP_* GNOME_* KDE_* INVOCATION_ID JOURNAL_STREAM
  MANAGERPID SYSTEMD_* SECURITYSESSIONID XPC_* __CF* WSL* TERM TERM_* TERMCAP COLORTERM COLOR NO_COLOR FORCE_COLOR
  LS_COLORS COLUMNS LINES PS1 EDITOR WINDOW WINDOWID STY TMUX* ZELLIJ* VTE_* VSCODE_* GIT_ASKPASS ITERM_* KITTY_*
  KONSOLE_* ALACRITTY_* WEZTERM_* WT_* LC_TERMINAL* STARSHIP_* ATUIN_* DIRENV_* FNM_MULTISHELL_PATH SLURM* SRUN_*
  SBATCH_* PBS_* LSB_* LSF_* SGE_* JOB_ID JOB_NAME ENVIRONMENT CUDA_VISIBLE_DEVICES GITHUB_* RUNNER_* ACTIONS_* CI_*
  npm_* BERRY_BIN_FOLDER INIT_CWD NODE HYPERFINE_* SOLVEPOOL_*`
  .trim()
  .split(/\s+/);

const IGNORED = new RegExp(`^(${IGNORED_VARIABLES.join("|").replaceAll("*", ".*")})$`);

export const isIgnoredVariable = (name: string): boolean => IGNORED.test(name);

let submitted: Set<string> | undefined;

/** For a job of `--slurm`. A cluster adds variables to each job, and only those of the submitting command count. */
export function countOnlyVariables(names: string[]): void {
  submitted = new Set(names);
}

export const countedVariables = (): [name: string, value: string][] =>
  Object.entries(process.env)
    .flatMap(([name, value = ""]): [string, string][] =>
      IGNORED.test(name) || submitted?.has(name) === false ? [] : [[name, value]],
    )
    .sort(([a], [b]) => (a < b ? -1 : 1));

/**
 * Digests each variable that counts. Run folders get published, so digests are salted and short, and a secret's is slow
 * to compute. The project's path is left out of the values, so that the project can move.
 */
export function digestEnvironment(
  project: string,
  salt = loadCrypto().randomBytes(8).toString("hex"),
): EnvironmentDigests {
  const digests = countedVariables().map(([name, given]) => {
    const value = given.replaceAll(project, "\0");
    return [
      name,
      isSecretName(name)
        ? loadCrypto()
            .scryptSync(value, salt + name, 4)
            .toString("hex")
        : digest(salt, name, value).slice(0, 8),
    ];
  });
  return { salt, digests: Object.fromEntries(digests) };
}

/** The names of the variables that were changed, removed or added since the digests were made. */
export function changedVariables({ salt, digests }: EnvironmentDigests, project: string): string[] {
  const now = digestEnvironment(project, salt).digests;
  return Object.keys({ ...digests, ...now }).filter((name) => digests[name] !== now[name]);
}
