/// Finds the objects and connections of a compiled UIKit nib.
enum UIKitGraph {
  /// The fields whose objects certainly belong to their holder.
  private static let contents = ["UISubviews", "UIViewAutolayoutConstraints"]

  /// The fields that refer to a sibling or an ancestor, which their holder does not contain.
  private static let references: Set<String> = [
    "NSFirstItem", "NSSecondItem", "NSFirstAnchor", "NSSecondAnchor", "UIParentViewController",
    "UILayoutGuideOwningView", "UIDelegate", "UIDataSource", "UITarget",
  ]

  /// UIKit's control events, by their bit.
  static let events = [
    0: "touchDown", 1: "touchDownRepeat", 2: "touchDragInside", 3: "touchDragOutside",
    4: "touchDragEnter", 5: "touchDragExit", 6: "touchUpInside", 7: "touchUpOutside",
    8: "touchCancel", 12: "valueChanged", 13: "primaryActionTriggered", 16: "editingDidBegin",
    17: "editingChanged", 18: "editingDidEnd", 19: "editingDidEndOnExit",
  ]

  static func read(_ root: Coded, format: Nib.Format) -> GraphBuilder {
    let roots = root["UINibTopLevelObjectsKey"].elements
    var graph = GraphBuilder(
      format: format, platform: roots.contains(where: fillsTelevision) ? .tvOS : .iOS)
    let topLevel = Set(roots.compactMap { graph.add($0) })
    for object in root["UINibObjectsKey"].elements { graph.add(object) }
    for connection in root["UINibConnectionsKey"].elements { connect(connection, in: &graph) }
    for pair in root["UINibKeyValuePairsKey"].elements {
      graph.addAttribute(pair["UIKeyPath"], pair["UIValue"], to: pair["UIObject"])
    }
    findParents(from: roots, in: &graph)
    graph.adoptStrays(topLevel: topLevel)
    return graph
  }

  /// A compiled nib does not name its platform, but only tvOS has views of 1920 by 1080 points.
  private static func fillsTelevision(_ view: Coded) -> Bool {
    // A rectangle is a type byte, 6 for floats or 7 for doubles, and then four numbers.
    guard let bounds = view["UIBounds"].bytes else { return false }
    let doubles = [1920.0, 1080].flatMap {
      withUnsafeBytes(of: $0.bitPattern.littleEndian, Array.init)
    }
    let floats = [Float(1920), 1080].flatMap {
      withUnsafeBytes(of: $0.bitPattern.littleEndian, Array.init)
    }
    let size = bounds.first == 6 ? floats : doubles
    return bounds.suffix(size.count).elementsEqual(size)
  }

  private static func connect(_ connection: Coded, in graph: inout GraphBuilder) {
    let kind: Nib.Connection.Kind
    switch connection.className {
    case "UIRuntimeOutletConnection": kind = .outlet
    case "UIRuntimeOutletCollectionConnection": kind = .outletCollection
    case "UIRuntimeEventConnection": kind = .action
    default: return
    }
    let source = graph.add(connection["UISource"])
    let end = connection["UIDestination"]
    let destinations =
      if kind == .outletCollection, end.className.hasSuffix("Array") {
        end.elements.compactMap { graph.add($0) }
      } else if kind == .action, end.isNull {
        [graph.builder.requireFirstResponder()]
      } else {
        graph.add(end).map { [$0] }
      }
    graph.builder.connect(
      kind, connection["UILabel"].string ?? "", from: source, to: destinations,
      detail: connection["UIEventMask"].int.flatMap { events[$0.trailingZeroBitCount] })
  }

  /// The file lists no parents, so each object goes to the first that is found to hold it.
  private static func findParents(from roots: [Coded], in graph: inout GraphBuilder) {
    var seen = Set(roots.compactMap(\.number))
    // Each value that has been found, with the nearest object of the nib that holds it.
    var found: [(holder: Coded, outer: Int?)] = roots.map { ($0, nil) }
    func claim(_ held: Coded, for parent: Int?) {
      guard let number = held.number, seen.insert(number).inserted else { return }
      if let index = graph.position(of: held), graph.builder[index].role == .object {
        graph.builder[index].parent = parent
      }
      found.append((held, parent))
    }

    // Two cursors go through `found`. The one for subviews and constraints always goes first, so a
    // label belongs to its superview even if a button elsewhere has a field that refers to it.
    var nextForContents = 0
    var nextForFields = 0
    while nextForFields < found.count {
      let hasContentsLeft = nextForContents < found.count
      let (holder, outer) = found[hasContentsLeft ? nextForContents : nextForFields]
      let parent = graph.position(of: holder) ?? outer
      if hasContentsLeft {
        for held in contents.flatMap({ holder[$0].elements }) { claim(held, for: parent) }
        nextForContents += 1
      } else {
        for (key, held) in holder.fields where !references.contains(key) {
          claim(held, for: parent)
        }
        nextForFields += 1
      }
    }
  }
}
