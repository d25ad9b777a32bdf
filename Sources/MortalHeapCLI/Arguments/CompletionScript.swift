import MortalSystem

/// Writes what a shell needs to complete a command's subcommands, options and their values.
package struct CompletionScript {
  package static let option = Option(
    name: "generate-completion-script", value: .choice(["bash", "zsh", "fish"], default: nil),
    help: "Print a completion script for this shell.")

  /// The command and every one below it.
  private let commands: [Command]

  init(for root: Command) {
    func all(under command: Command) -> [Command] { [command] + command.subcommands.flatMap(all) }
    commands = all(under: root)
  }

  func text(for shell: String) -> String {
    switch shell {
    case "bash": bash + "\n"
    case "zsh": zsh + "\n"
    default: fish + "\n"
    }
  }

  private var bash: String {
    """
    \(chooser)
    _mortal() {
      local choices
      _mortal_choose "${COMP_WORDS[@]:1:COMP_CWORD}"
      COMPREPLY=($(compgen -W "$choices" -- "${COMP_WORDS[COMP_CWORD]}"))
    }
    complete -o default -F _mortal mortal
    """
  }

  private var zsh: String {
    """
    #compdef mortal
    \(chooser)
    local choices
    _mortal_choose "${(@)words[2,CURRENT]}"
    if [[ -n $choices ]]; then compadd -- ${=choices}; else _files; fi
    """
  }

  /// A function for both bash and zsh. It sets `choices` for the last of its words; none means
  /// files.
  private var chooser: String {
    var cases: [String] = []
    for command in commands {
      let name = command.syntax.name
      let options = command.syntax.allOptions
      for option in options where option.value != .none {
        let patterns = option.spellings.map { "'\(name)|\($0)|'*" }.joined(separator: " | ")
        cases.append("\(patterns)) choices='\(option.choices.joined(separator: " "))' ;;")
      }
      cases.append(
        "'\(name)|'*'|-'*) choices='\(options.map { "--" + $0.name }.joined(separator: " "))' ;;")
      if !command.subcommands.isEmpty {
        cases.append(
          "'\(name)|'*) choices='\(command.subcommands.map(\.word).joined(separator: " "))' ;;")
      }
    }
    let names = commands.dropFirst().map { "'\($0.syntax.name)'" }.joined(separator: " | ")
    return """
      _mortal_choose() {
        local name=mortal previous=
        choices=
        while (($# > 1)); do
          [[ $1 == -- ]] && return
          case "$name $1" in \(names)) name="$name $1" ;; esac
          previous=$1
          shift
        done
        case "$name|$previous|$1" in
          \(cases.joined(separator: "\n    "))
        esac
      }
      """
  }

  private var fish: String { commands.flatMap(Self.fishLines(for:)).joined(separator: "\n") }

  private static func fishLines(for command: Command) -> [String] {
    func quoted(_ text: String) -> String { "'" + text.replacing("'", with: "\\'") + "'" }
    let path = command.syntax.name.split(separator: " ").dropFirst()
    var conditions = path.map { "__fish_seen_subcommand_from \($0)" }
    let below = command.subcommands.map(\.word).joined(separator: " ")
    if !below.isEmpty { conditions.append("not __fish_seen_subcommand_from \(below)") }
    let start = "complete -c mortal -n " + quoted(conditions.joined(separator: "; and "))

    let subcommands = command.subcommands.map {
      "\(start) -f -a \($0.word) -d \(quoted($0.syntax.overview))"
    }
    let options = command.syntax.allOptions.map { option in
      let value =
        switch option.value {
        case .none: ""
        case .text: " -r"
        case .choice(let choices, _): " -x -a " + quoted(choices.joined(separator: " "))
        }
      return "\(start) -l \(option.name)\(value) -d \(quoted(option.help))"
    }
    return subcommands + options
  }
}

extension Option {
  fileprivate var choices: [String] { if case .choice(let all, _) = value { all } else { [] } }
}
