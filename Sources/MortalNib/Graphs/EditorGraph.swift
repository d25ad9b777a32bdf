/// Finds the objects and connections in the editor's records, as Xcode 3 and 4 saved them.
struct EditorGraph {
  private var graph: GraphBuilder
  /// The objects by the ids that their properties are filed under.
  private var objectsByID: [String: Coded] = [:]

  static func nib(from archive: ObjectArchive, type: String) throws(NibError) -> Nib {
    let container = archive.root["data"]["IBDocument.Objects"]
    guard container.number != nil else {
      try archive.budget.check()
      throw NibError(.notANib, "this is not a xib: <archive> has no IBDocument.Objects")
    }
    let platform: Nib.Platform = type.split(separator: ".").contains("CocoaTouch") ? .iOS : .macOS
    var editor = EditorGraph(graph: GraphBuilder(format: .xibArchive, platform: platform))
    editor.addObjects(container["objectRecords"]["orderedObjects"].elements)
    for (key, value) in entries(of: container["flattenedProperties"]) { editor.apply(key, value) }
    for record in container["connectionRecords"].elements { editor.connect(record["connection"]) }
    editor.graph.markColumnPrototypes()
    try archive.budget.check()
    return try editor.graph.builder.finish()
  }

  private mutating func addObjects(_ records: [Coded]) {
    // Record 0 is the document itself, and the parent of the top level.
    let records = records.filter { Self.id(of: $0) != "0" }
    for record in records {
      let object = record["object"]
      var id = Self.id(of: record)
      if id.isEmpty || objectsByID[id] != nil { id += "~\(objectsByID.count)" }
      guard let index = graph.add(object, id: id) else { continue }
      objectsByID[id] = object
      graph.builder[index].label = record["objectName"].string
      if graph.builder.nib.platform == .macOS { graph.builder[index].role = Nib.Role(appKitID: id) }
    }
    for record in records {
      guard let index = graph.position(of: record["object"]) else { continue }
      graph.builder[index].parent = graph.position(of: record["parent"])
    }
  }

  /// Ids were numbers, until Xcode 5 made them strings in this format too.
  private static func id(of record: Coded) -> String {
    record["objectID"].int.map(String.init) ?? record["id"].string ?? ""
  }

  /// Applies a property whose key is as in `12.CustomClassName`.
  private mutating func apply(_ key: String, _ value: Coded) {
    guard !key.hasSuffix("Dependency"), let dot = key.utf8.firstIndex(of: UInt8(ascii: ".")),
      let object = objectsByID[String(key[..<dot])], let index = graph.position(of: object)
    else { return }
    switch key[dot...] {
    case ".CustomClassName": graph.builder[index].customClass = value.string
    case ".NSWindowTemplate.visibleAtLaunch", ".visibleAtLaunch":
      if value.bool ?? (value.int == 1) { graph.builder[index].traits.insert(.visibleAtLaunch) }
    case ".IBAttributePlaceholdersKey":
      for (_, placeholder) in Self.entries(of: value) {
        for attribute in placeholder["userDefinedRuntimeAttributes"].elements {
          // As in com.apple.InterfaceBuilder.userDefinedRuntimeAttributeType.boolean.
          let type = attribute["typeIdentifier"].string?.split(separator: ".").last
          graph.addAttribute(
            attribute["keyPath"], attribute["value"], to: object, type: type.map(String.init))
        }
      }
    default: break
    }
  }

  private mutating func connect(_ connection: Coded) {
    var source = connection["source"]
    var destination = connection["destination"]
    var label = connection["label"].string
    var detail: String?
    let kind: Nib.Connection.Kind
    switch connection.className {
    case "IBOutletConnection", "IBCocoaTouchOutletConnection": kind = .outlet
    case "IBCocoaTouchOutletCollectionConnection": kind = .outletCollection
    case "IBCocoaTouchEventConnection":
      kind = .action
      // The editor counts the events from 1.
      detail = connection["IBEventType"].int.flatMap { UIKitGraph.events[$0 &- 1] }
    case "IBActionConnection":
      kind = .action
      // Only this class of connection has the receiver as its source.
      swap(&source, &destination)
    case "IBBindingConnection":
      let connector = connection["connector"]
      kind = .binding
      label = connector["NSBinding"].string ?? label
      detail = connector["NSKeyPath"].string
    default: return
    }
    graph.builder.connect(
      kind, label ?? "", from: graph.position(of: source),
      to: graph.position(of: destination).map { [$0] }, detail: detail, line: connection.line)
  }

  /// A dictionary is two lists, or numbered keys and objects, or elements that have keys.
  private static func entries(of dictionary: Coded) -> [(key: String, value: Coded)] {
    let keys = dictionary["dict.sortedKeys"]
    let fields = dictionary.fields
    let pairs =
      keys.isNull
      ? zip(fields.filter { $0.key.hasPrefix("NS.key.") }.map(\.value), dictionary.elements)
      : zip(keys.elements, dictionary["dict.values"].elements)
    let entries = pairs.map { ($0.string ?? "", $1) }
    return entries.isEmpty ? fields : entries
  }
}
