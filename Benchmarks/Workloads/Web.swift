// Leaks one strongly connected group of any size: a ring, in which each object also has a link to a
// distant one.
//
// usage: web OBJECTS

final class Page {
  var next: Page?
  var related: Page?
}

@main enum Web {
  static func main() {
    guard let count = CommandLine.arguments.last.flatMap(Int.init) else {
      fatalError("usage: web OBJECTS")
    }
    let pages = (0..<count).map { _ in Page() }
    for (position, page) in pages.enumerated() {
      page.next = pages[(position + 1) % count]
      page.related = pages[(position * 7_919 + count / 3) % count]
    }
  }
}
