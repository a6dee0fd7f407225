//! Drives a server with NewsFlash's two API crates, whose parsers are the strictest.
//! `test_libraries.py` sets the server up, and looks at its state afterwards.

use fever_api::{FeverApi, models::ItemStatus};
use greader_api::{
    AuthData, AuthInput, GReaderApi,
    models::{GoogleAuthInput, StreamQuery, StreamType},
};
use reqwest::Client;
use url::Url;

const READ: &str = "user/-/state/com.google/read";
const STARRED: &str = "user/-/state/com.google/starred";

type Result = std::result::Result<(), Box<dyn std::error::Error>>;

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result {
    let arguments = Vec::from_iter(std::env::args());
    let [_, address, name, token, podcast] = &arguments[..] else {
        return Err("arguments: ADDRESS NAME TOKEN FEED".into());
    };
    let (address, http) = (Url::parse(address)?, Client::builder().no_proxy().build()?);
    let api = GReaderApi::new(address.join("api/greader.php")?, AuthData::Uninitialized);
    let login = GoogleAuthInput {
        username: name.clone(),
        password: token.clone(),
    };
    api.login(&AuthInput::Google(login), &http).await?;
    assert_eq!(api.user_info(&http).await?.user_name, *name);
    greader(&api, &http, &Url::parse(podcast)?).await?;
    fever(&FeverApi::new(&address.join("fever/")?, name, token), &http).await
}

async fn greader(api: &GReaderApi, http: &Client, podcast: &Url) -> Result {
    let added = api.subscription_quickadd(podcast, http).await?.stream_id;
    api.subscription_edit(&added, Some("Talks"), None, Some("user/-/label/Old"), http)
        .await?;
    api.tag_rename(
        StreamType::Stream,
        "user/-/label/Old",
        "user/-/label/A/V",
        http,
    )
    .await?;
    let feeds = api.subscription_list(http).await?.subscriptions;
    assert_eq!(
        (&*feeds[2].title, &*feeds[2].categories[0].label),
        ("Talks", "A/V")
    );

    let query = StreamQuery {
        stream_id: Some("user/-/label/A/V"),
        ..Default::default()
    };
    let talk = api.stream_contents(&query, http).await?.items.remove(0);
    assert_eq!(talk.enclosure.ok_or("no enclosure")?[0].length, Some(1234));
    api.tag_edit(&[talk.id], &[STARRED, "user/-/label/Later"], &[], http)
        .await?;
    assert_eq!(api.tag_list(http).await?.tags.len(), 4);
    api.tag_delete(StreamType::Stream, "user/-/label/Later", http)
        .await?;

    api.mark_all_as_read(&feeds[1].id, None, http).await?;
    assert_eq!(api.unread_count(http).await?.max, 4);
    let query = StreamQuery {
        stream_id: Some("user/-/state/com.google/reading-list"),
        exclude_stream: Some(READ),
        amount: Some(3),
        ..Default::default()
    };
    let page = api.items_ids(&query, http).await?;
    assert!(page.continuation.is_some());
    let ids = Vec::from_iter(page.item_refs.into_iter().flatten().map(|item| item.id));
    let items = api.items_contents(&ids, http).await?.items.into_iter();
    assert_eq!(
        Vec::from_iter(items.filter_map(|item| item.title)),
        ["Talk", "Third", "Second"]
    );

    api.import(&api.export(http).await?, http).await?;
    assert_eq!(api.subscription_list(http).await?.subscriptions.len(), 3);
    Ok(())
}

async fn fever(api: &FeverApi, http: &Client) -> Result {
    assert!(api.valid_credentials(http).await?);
    // The server looks for icons when it is first asked.
    let mut tries = 0;
    while api.get_favicons(http).await?.favicons.len() < 3 {
        tries += 1;
        assert!(tries < 60, "no icons");
    }
    assert_eq!(api.get_feeds(http).await?.feeds.len(), 3);
    assert!(api.get_links(http).await?.links.is_empty());

    let all = api.get_items(http).await?;
    assert_eq!((all.total_items, &*all.items[0].title), (5, "First"));
    let first = all.items[0].id;
    assert_eq!(api.get_items_since(first, http).await?.items.len(), 4);
    api.mark_item(ItemStatus::Saved, first, http).await?;
    let saved = api.get_saved_items(http).await?.saved_item_ids;
    assert_eq!(api.get_items_with(saved, http).await?.items.len(), 2);

    let rust = &api.get_groups(http).await?.groups[0];
    assert_eq!(rust.title, "Tech › Rust");
    api.mark_group(ItemStatus::Read, rust.id as i64, i64::MAX, http)
        .await?;
    assert_eq!(api.get_unread_items(http).await?.unread_item_ids.len(), 1);
    Ok(())
}
