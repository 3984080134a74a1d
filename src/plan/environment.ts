// The environment that programs inherit. Nothing shows which variables they read, so each counts, but for those that
// differ between logins, terminals and jobs. docs/resuming.md has the same list.
import { digest, loadCrypto } from "../core/digest.ts";
import { isSecretName } from "../core/secrets.ts";
import type { Environment } from "../record/entries.ts";

/** The PATH counts by the programs that are found on it. */
export const PASSING_VARIABLES = `
  _ PATH PWD OLDPWD SHLVL SHELL USER LOGNAME MAIL HOSTNAME MOTD_SHOWN TMPDIR TMP TEMP KRB5CCNAME SSH_* SUDO_* XDG_*
  DBUS_* GPG_* DISPLAY WAYLAND_DISPLAY XAUTHORITY SESSION_MANAGER DESKTOP_* GNOME_* KDE_* INVOCATION_ID JOURNAL_STREAM
  MANAGERPID SYSTEMD_* SECURITYSESSIONID XPC_* __CF* WSL* TERM TERM_* TERMCAP COLORTERM COLOR NO_COLOR FORCE_COLOR
  LS_COLORS COLUMNS LINES PS1 EDITOR WINDOW WINDOWID STY TMUX* ZELLIJ* VTE_* VSCODE_* GIT_ASKPASS ITERM_* KITTY_*
  KONSOLE_* ALACRITTY_* WEZTERM_* WT_* LC_TERMINAL* STARSHIP_* ATUIN_* DIRENV_* FNM_MULTISHELL_PATH SLURM* SRUN_*
  SBATCH_* PBS_* LSB_* LSF_* SGE_* JOB_ID JOB_NAME ENVIRONMENT CUDA_VISIBLE_DEVICES GITHUB_* RUNNER_* ACTIONS_* CI_*
  npm_* BERRY_BIN_FOLDER INIT_CWD NODE HYPERFINE_* SOLVEPOOL_*`
  .trim()
  .split(/\s+/);

const PASSING = new RegExp(`^(${PASSING_VARIABLES.join("|").replaceAll("*", ".*")})$`);

export const countedVariables = (): [name: string, value: string][] =>
  Object.entries(process.env)
    .flatMap(([name, value = ""]): [string, string][] => (PASSING.test(name) ? [] : [[name, value]]))
    .sort(([a], [b]) => (a < b ? -1 : 1));

/** Run folders get published. So a digest is salted and short, and that of a secret is slow to guess at. */
export function environmentOf(project: string, salt = loadCrypto().randomBytes(8).toString("hex")): Environment {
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

/** Those that have another value now, are gone or are new. */
export function changedVariables({ salt, digests }: Environment, project: string): string[] {
  const now = environmentOf(project, salt).digests;
  return Object.keys({ ...digests, ...now }).filter((name) => digests[name] !== now[name]);
}
