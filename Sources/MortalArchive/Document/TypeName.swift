/// The names of types, in archives and in errors.
enum TypeName {
  /// As in `App.Team`. The address that marks a private type is left out, as it changes each run.
  static func qualified(_ type: Any.Type) -> String {
    let parts = _typeName(type, qualified: true).split(separator: ".")
    return parts.filter { !$0.hasPrefix("(unknown context at") }.joined(separator: ".")
  }

  /// The name without its module and enclosing types, as in `Team`.
  static func simple(_ name: String) -> String {
    let base = name.prefix { $0 != "<" }
    return String(base.lastIndex(of: ".").map { name[name.index(after: $0)...] } ?? name[...])
  }
}
