// Loads a file, swaps its halves, and patches a copy.
fn main() -> std::io::Result<()> {
    let text = std::fs::read("text")?;
    let (front, back) = text.split_at(text.len() / 2);
    let swapped = [back, front].concat();
    let mut patched = swapped.clone();
    patched[..6].copy_from_slice(b"header");
    println!("{} {:?}", swapped.len(), &patched[front.len()..][..8]);
    Ok(())
}
