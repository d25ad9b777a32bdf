import MortalXML

extension DocumentReader {
  /// Reads a runtime attribute to its end. The value is an XML attribute, or else an element.
  mutating func readAttribute(_ tag: XMLReader.Tag) throws(XMLError) -> Nib.Attribute {
    let type = xml.attribute("type", of: tag) ?? "string"
    var (value, depth) = (xml.attribute("value", of: tag), 1)
    var isText = false
    while depth > 0, let step = try xml.step() {
      switch step {
      case .start(let inner):
        depth += 1
        isText = depth == 2 && (inner.name == "string" || inner.name == "mutableString")
        if depth == 2 { value = text(of: inner) }
      case .end:
        depth -= 1
        if isText { (value, isText) = (xml.lastText, false) }
      }
    }
    if type == "boolean" { value = String(value == "YES") }
    if type == "number" { value = value.flatMap(Double.init).map(Nib.Attribute.text) }
    return Nib.Attribute(keyPath: xml.attribute("keyPath", of: tag) ?? "", type: type, value: value)
  }

  private func text(of tag: XMLReader.Tag) -> String? {
    func value(_ name: StaticString) -> String? { xml.attribute(name, of: tag) }
    func pair(_ first: StaticString, _ second: StaticString) -> String {
      let numbers = [first, second].map {
        Nib.Attribute.text(of: value($0).flatMap(Double.init) ?? 0)
      }
      return "{\(numbers[0]), \(numbers[1])}"
    }
    return switch tag.name {
    case "point": pair("x", "y")
    case "size": pair("width", "height")
    case "rect": "{\(pair("x", "y")), \(pair("width", "height"))}"
    case "range": pair("location", "length")
    default:
      value("value") ?? value("name") ?? value("systemColor") ?? value("cocoaTouchSystemColor")
    }
  }
}
