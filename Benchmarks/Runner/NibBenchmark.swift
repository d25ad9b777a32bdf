import Foundation
import MortalNib

#if canImport(FoundationXML)
  import FoundationXML
#endif

/// Times reading a xib into a `Nib` beside a pass of `XMLParser` that builds nothing.
///
/// It reads a generated xib, and the five largest in each folder that `MORTAL_NIBS` lists.
enum NibBenchmark {
  private final class Listener: NSObject, XMLParserDelegate {}

  private static let rounds = 31

  static func run() throws {
    print("\n| File | Format | Size | Mortal | `XMLParser` | Ratio | Target |")
    print("|---|---|---|---|---|---|---|")
    try compare("generated", Data(generated(rows: 1000).utf8))
    for folder in ProcessInfo.processInfo.environment["MORTAL_NIBS"]?.split(separator: ":") ?? [] {
      let files = try FileManager.default.subpathsOfDirectory(atPath: String(folder))
        .filter { $0.hasSuffix(".xib") || $0.hasSuffix(".storyboard") }
        .map { URL(filePath: "\(folder)/\($0)") }
        .map { (name: $0.lastPathComponent, data: try Data(contentsOf: $0)) }
      for file in files.sorted(by: { $0.data.count > $1.data.count }).prefix(5) {
        try compare(file.name, file.data)
      }
    }
  }

  /// The readers take turns. The peer's time is the better of those with and without a delegate.
  private static func compare(_ name: String, _ data: Data) throws {
    let nib = try Nib(data: data)
    let listener = Listener()
    let readers: [() throws -> Bool] = [
      { try Nib(data: data).objects.count == nib.objects.count },
      { parse(data, delegate: nil) },
      { parse(data, delegate: listener) },
    ]
    var times = readers.map { _ in [Double]() }
    for _ in 0..<rounds {
      for (index, read) in readers.enumerated() {
        let start = clock()
        guard try read() else { throw Measurement.Failure(description: "\(name) was misread") }
        times[index].append(1000 * Double(clock() - start) / Double(CLOCKS_PER_SEC))
      }
    }
    let medians = times.map(\.median)
    let ours = medians[0]
    let peer = min(medians[1], medians[2])
    let figures = String(format: "%.2f ms | %.2f ms | %.2f", ours, peer, ours / peer)
    print("| \(name) | \(nib.format) | \(data.count / 1024) KB | \(figures) | 2.00 |")
  }

  private static func parse(_ data: Data, delegate: Listener?) -> Bool {
    let parser = XMLParser(data: data)
    parser.delegate = delegate
    return parser.parse()
  }

  private static func generated(rows: Int) -> String {
    let buttons = (0..<rows).map { row in
      """
            <button opaque="NO" contentMode="scaleToFill" buttonType="system" id="btn-\(row)">
              <rect key="frame" x="16" y="\(44 * row)" width="288" height="44"/>
              <constraints>
                <constraint firstAttribute="height" constant="44" id="con-\(row)"/>
              </constraints>
              <state key="normal" title="Row \(row)"/>
              <connections>
                <action selector="choose:" destination="-1" eventType="touchUpInside" id="act-\(row)"/>
              </connections>
            </button>

      """
    }
    return """
      <document type="com.apple.InterfaceBuilder3.CocoaTouch.XIB" targetRuntime="iOS.CocoaTouch">
        <objects>
          <placeholder placeholderIdentifier="IBFilesOwner" id="-1"/>
          <view id="root"><subviews>\(buttons.joined())</subviews></view>
        </objects>
      </document>
      """
  }
}
