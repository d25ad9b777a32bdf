/// The names of types, in archives and in errors.
enum TypeName {
  /// As in `App.Team`. The address that marks a private type is left out, as it changes each run.
  static func qualified(_ type: Any.Type) -> String {
    let parts = _typeName(type, qualified: true).split(separator: ".")
    return parts.filter { !$0.hasPrefix("(unknown context at") }.joined(separator: ".")
  }

  static func module(of type: Any.Type) -> Substring { qualified(type).prefix { $0 != "." } }

  /// The name without its module and enclosing types, as in `Team`.
  static func simple(_ name: String) -> String {
    let base = name.prefix { $0 != "<" }
    return String(base.lastIndex(of: ".").map { name[name.index(after: $0)...] } ?? name[...])
  }

  /// The name without any module: `App.Text.Box<App.Note>` becomes `Text.Box<Note>`.
  static func nested(_ name: String) -> String {
    var result = ""
    var word = ""
    var startsName = true
    for character in name {
      switch character {
      case "." where startsName:
        word = ""
        startsName = false
      case ".", "<", ",", ">":
        result += word + String(character)
        word = ""
        startsName = character == "<" || character == ","
      default: word.append(character)
      }
    }
    return result + word
  }
}
